# CPU:   docker build -t taxofit .
# CUDA:  docker build -t taxofit:cuda --build-arg TORCH=cuda --build-arg CUDA=cu126 .
ARG TORCH=cpu

FROM python:3.14-slim AS base-cpu
ENV PATH=/opt/taxofit/bin:$PATH PIP_NO_CACHE_DIR=1 TORCH_BUILD=cpu

# The wheel carries the CUDA libraries, and the host's driver must be as new. Triton compiles its launchers as it runs.
FROM base-cpu AS base-cuda
ARG CUDA=cu126
ENV TORCH_BUILD=$CUDA
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*

FROM base-${TORCH} AS base

FROM base AS build
RUN python -m venv /opt/taxofit
COPY constraints.txt .
RUN pip install --constraint constraints.txt torch --index-url https://download.pytorch.org/whl/$TORCH_BUILD
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY core core
COPY worker worker
COPY app app
RUN pip install --constraint /constraints.txt '.[postgres]'

FROM base
RUN useradd --create-home --uid 10001 taxofit && install -d -o taxofit /data
COPY --from=build /opt/taxofit /opt/taxofit
USER taxofit
ENV TAXOFIT_DATA_DIR=/data TAXOFIT_CACHE_DIR=/data/cache HF_HOME=/data/cache/huggingface
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
ENTRYPOINT ["taxofit"]
CMD ["serve", "--host", "0.0.0.0"]
