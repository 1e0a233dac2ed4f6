# CPU:   docker build -t taxofit .
# CUDA:  docker build -t taxofit:cuda --build-arg TORCH=cuda .
ARG TORCH=cpu

FROM python:3.12-slim AS base
ENV PATH=/opt/taxofit/bin:$PATH PIP_NO_CACHE_DIR=1

FROM base AS environment
RUN python -m venv /opt/taxofit
COPY constraints.txt .

FROM environment AS torch-cpu
RUN pip install --constraint constraints.txt torch --index-url https://download.pytorch.org/whl/cpu

# The default Linux wheel carries the CUDA libraries. The driver comes from the host.
FROM environment AS torch-cuda
RUN pip install --constraint constraints.txt torch

FROM torch-${TORCH} AS build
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
