# docker build -f deploy/Dockerfile -t liveqe .      Add --build-arg EXTRAS='[train]' to serve base models.
FROM python:3.15-slim AS build
ARG EXTRAS=
COPY pyproject.toml README.md LICENSE /src/
COPY streams /src/streams
COPY services /src/services
RUN python -m venv /opt/liveqe && /opt/liveqe/bin/pip install --no-cache-dir "/src$EXTRAS"

FROM python:3.15-slim
COPY --from=build /opt/liveqe /opt/liveqe
RUN useradd --uid 10001 --no-create-home liveqe && install -d -o liveqe /data /cache
ENV PATH=/opt/liveqe/bin:$PATH XDG_CACHE_HOME=/cache LIVEQE_LISTEN=0.0.0.0:8080
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/healthz')"]
ENTRYPOINT ["liveqe"]
CMD ["serve"]
