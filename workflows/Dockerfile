# The official ingestion image with year-profiler added. From the repository's root:
#   docker build -f workflows/Dockerfile -t ingestion-year-profiler:2.0.7 .
# For Kubernetes, add: --build-arg BASE=docker.getcollate.io/openmetadata/ingestion-base:2.0.7
ARG BASE=docker.getcollate.io/openmetadata/ingestion:2.0.7
FROM ${BASE}

COPY pyproject.toml setup.py README.md workflows/install.sh /opt/year-profiler/
COPY connector /opt/year-profiler/connector
RUN sh /opt/year-profiler/install.sh /opt/year-profiler
