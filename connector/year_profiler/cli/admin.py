"""The commands `setup` and `doctor`. With `init`, they alone load OpenMetadata's client."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from year_profiler.atomic import write_atomically
from year_profiler.cli.messages import BAD_INPUT, OK, say
from year_profiler.errors import InputError
from year_profiler.scratch import temporary_folder

ADMIN_TOKEN_VARIABLE = "OPENMETADATA_ADMIN_TOKEN"
_VARIABLES = ("OPENMETADATA_URL", "OPENMETADATA_TOKEN", "OPENMETADATA_SERVICE")
STARTER = """\
# OpenMetadata fills each variable in from the environment, and uses the connection that it stores for the service.
source:
  type: snowflake
  serviceName: "${OPENMETADATA_SERVICE}"
  sourceConfig:
    config:
      type: Profiler
      threadCount: 1

processor:
  type: orm-profiler

sink:
  type: metadata-rest
  config: {}

workflowConfig:
  openMetadataServerConfig:
    hostPort: "${OPENMETADATA_URL}"
    authProvider: openmetadata
    securityConfig:
      jwtToken: "${OPENMETADATA_TOKEN}"
"""


@contextmanager
def opened_workflow(workflow: Path | None, needed: Sequence[str] = _VARIABLES) -> Iterator[Path]:
    """The given file, or one like the UI's agent has. Meanwhile the client doesn't log, since it may quote the file."""
    if workflow and not workflow.is_file():  # told before the client's slow import
        raise InputError(f"There is no workflow file {workflow}.")
    if not workflow and (missing := [name for name in needed if not os.environ.get(name)]):
        raise InputError(f"Set {', '.join(missing)}, or give a workflow with --config.")
    os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    with ExitStack() as stack:
        if workflow is None:
            workflow = stack.enter_context(temporary_folder()) / "workflow.yaml"
            write_atomically(workflow, STARTER.encode())
        logging.disable()
        stack.callback(logging.disable, logging.NOTSET)
        yield workflow


def run_setup(workflow: Path | None, *, dry_run: bool) -> int:
    with opened_workflow(workflow, (_VARIABLES[0], ADMIN_TOKEN_VARIABLE)) as file:
        from year_profiler.openmetadata.admin.setup import grant_permissions
        from year_profiler.openmetadata.tags import HOW_TO_START

        steps = grant_permissions(file, dry_run=dry_run, token=os.environ.get(ADMIN_TOKEN_VARIABLE) or None)
    for step in steps:
        say(f"{step.state:<8} {step.action}")
    is_pending = any(step.state == "planned" for step in steps)
    check = f" Then check it all with: year-profiler doctor -c {workflow}" if workflow else ""
    say("Run it without --dry-run to make these changes." if is_pending else f"Next: {HOW_TO_START}{check}")
    return OK


def run_doctor(workflow: Path | None) -> int:
    with opened_workflow(workflow) as file:
        from year_profiler.openmetadata.admin.doctor import run_checks

        checks = run_checks(file)
    for check in checks:
        first, *others = f"{check.name}: {check.detail}".splitlines()
        say(f"{check.state:<8} {first}")
        for line in (*others, *(check.remedy or "").splitlines()):
            say(f"{'':<8} {line}")
    return BAD_INPUT if any(check.state == "failed" for check in checks) else OK
