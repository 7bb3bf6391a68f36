#!/bin/sh
# Adds year-profiler to an environment that holds OpenMetadata, and fails rather than change a package that is there.
# Usage: install.sh PROJECT_FOLDER
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The build writes beside the sources, which the image's user doesn't own.
mkdir "$scratch/project"
cp -R "$1/setup.py" "$1/README.md" "$1/connector" "$scratch/project"
# The cap on dbt-core only serves a fresh install on a closed network. An image keeps the version that it has.
sed '/^ *"dbt-core[<>=]/d' "$1/pyproject.toml" >"$scratch/project/pyproject.toml"
python -m pip wheel --no-cache-dir --no-deps --wheel-dir "$scratch" "$scratch/project"

# An image is built in several steps, so its packages may disagree with each other, and pip couldn't resolve them anew.
# It is asked only for what is missing. `pip list` is no help, since it prints nothing under an image's PIP_QUIET.
python - "$scratch" <<'END'
import sys
from importlib.metadata import distributions
from pathlib import Path

scratch = Path(sys.argv[1])
installed = {each.metadata["Name"]: each.version for each in reversed(list(distributions())) if each.metadata}
if not any(str(name).replace("_", "-") == "openmetadata-ingestion" for name in installed):
    sys.exit("This environment has no openmetadata-ingestion. Use an ingestion image, or run: pip install .")

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

installed = {canonicalize_name(name): version for name, version in installed.items() if name}
(ours,) = distributions(path=map(str, scratch.glob("*.whl")))
missing = []
for need in map(Requirement, ours.requires):
    if need.marker and not need.marker.evaluate({"extra": "notify"}):
        continue
    need.marker = None  # pip would skip a line that names an extra.
    if (version := installed.get(canonicalize_name(need.name))) is None:
        missing.append(f"{need}\n")
    elif not need.specifier.contains(version, prereleases=True):
        sys.exit(f"year-profiler needs {need}, and this environment has {version}. Use another base image.")
(scratch / "missing.txt").write_text("".join(missing))
(scratch / "installed.txt").write_text("".join(f"{name}=={version}\n" for name, version in installed.items()))
END
if [ -s "$scratch/missing.txt" ]; then
    python -m pip install --no-cache-dir --constraint "$scratch/installed.txt" --requirement "$scratch/missing.txt"
fi
python -m pip install --no-deps --force-reinstall "$scratch"/*.whl

python -c '
from metadata.workflow.profiler import ProfilerWorkflow
from year_profiler.openmetadata.workflow.hook import is_hooked
raise SystemExit(0 if is_hooked(ProfilerWorkflow) else "The hook of year-profiler did not load.")
'
