FROM node:22-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit
COPY . .
# The image holds what the package holds, with the lockfile's versions of its dependencies.
RUN npm pack && tar -xzf weft-*.tgz
# Without this, Prisma's CLI and TypeScript would stay, as optional peers of Prisma's client.
RUN npm pkg delete devDependencies && npm prune --omit=dev --omit=peer --ignore-scripts --no-audit
RUN rm -rf node_modules/.cache && mv node_modules package/

FROM node:22-slim
COPY --from=build /build/package /opt/weft
RUN ln -s /opt/weft/dist/cli/main.js /usr/local/bin/weft && install -d -o node -g node /data
USER node
WORKDIR /data
ENV NODE_ENV=production WEFT_HOST=0.0.0.0 WEFT_PROBE_PORT=4001 WEFT_DATA_DIR=/data
EXPOSE 4000
# A worker has no other port. It asks for /healthz, as a restart cannot mend a database that is away.
HEALTHCHECK --interval=10s --start-period=60s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.WEFT_PROBE_PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# No shell or npm stands between, so SIGTERM reaches Weft and it hands its runs over.
ENTRYPOINT ["weft"]
CMD ["serve"]
