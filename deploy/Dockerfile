# From the repository's root: docker build -f deploy/Dockerfile -t context-gateway .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/gateway && /opt/gateway/bin/pip install --no-cache-dir "/source[postgresql]"

FROM python:3.12-slim
COPY --from=build /opt/gateway /opt/gateway
# Any user may write here, so that --user can match the owner of a mounted workspace.
RUN useradd --uid 1000 --no-create-home --home-dir /data gateway && install -d -m 1777 /data
# The state, the embedding model and the token vocabulary all go under HOME.
ENV PATH=/opt/gateway/bin:$PATH HOME=/data TIKTOKEN_CACHE_DIR=/data/.cache/tiktoken
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8787
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8787); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["gateway"]
CMD ["serve", "--host", "0.0.0.0"]
