# Two targets: `arena`, a lean Arena server, and `full` (the default), the tools server with its web pages.
# docs/publishing.md explains the build arguments.
FROM python:3.11-slim AS base
RUN useradd --create-home --uid 1000 replan
WORKDIR /app
COPY . source
ARG WORLD=rail
ARG SERVE_OPTIONS=""
ENV PATH="/app/venv/bin:$PATH" SERVE_OPTIONS="$SERVE_OPTIONS"
ENV REPLAN_WORLD="$WORLD" REPLAN_HOST=0.0.0.0 REPLAN_PORT=8000
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "source/docker/health.py"]

FROM base AS arena
ARG OPENENV_VERSION=""
RUN sh source/docker/install.sh arena venv "$OPENENV_VERSION"
USER 1000
CMD ["sh", "-c", "exec replan serve --arena $SERVE_OPTIONS"]

FROM base AS full
ARG OPENENV_VERSION=""
RUN sh source/docker/install.sh full venv "$OPENENV_VERSION"
USER 1000
CMD ["sh", "-c", "exec replan serve $SERVE_OPTIONS"]
