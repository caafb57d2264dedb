# docker build -f deploy/Dockerfile -t liveqe:0.4.0 .
# Add --build-arg EXTRAS='[train]' to serve base models.
FROM python:3.15-slim AS base
# Machine code is kept by the processor's model. `generic` lets the code from the build run anywhere.
ENV PATH=/opt/liveqe/bin:$PATH NUMBA_CPU_NAME=generic

FROM base AS build
ARG EXTRAS=
RUN pip install --no-cache-dir uv
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY streams streams
COPY services services
# uv reads pyproject.toml's override of click here, which the extras need.
RUN uv venv /opt/liveqe && uv pip install --no-cache --python /opt/liveqe/bin/python ".$EXTRAS"
RUN XDG_CACHE_HOME=/opt/liveqe/compiled python -c 'from liveqe.simulation.warm_up import warm_up; warm_up()' \
    && chmod -R a+rX /opt/liveqe/compiled

FROM base
COPY --from=build /opt/liveqe /opt/liveqe
RUN useradd --uid 10001 --no-create-home liveqe && install -d -o liveqe /data
ENV XDG_CACHE_HOME=/tmp/cache LIVEQE_LISTEN=0.0.0.0:8080
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/healthz')"]
# numba reads a cache only where it can write, and the image may be mounted read-only.
ENTRYPOINT ["sh", "-c", "cp -R /opt/liveqe/compiled/. \"$XDG_CACHE_HOME\"; exec liveqe \"$@\"", "liveqe"]
CMD ["serve"]
