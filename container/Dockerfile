# Builds the machine's image where there is no Debian or Ubuntu. From the project's root:
#   docker build --platform linux/amd64 -t sidecar-image -f container/Dockerfile .
#   docker run --rm --privileged --platform linux/amd64 -v "${PWD}:/out" sidecar-image
# Then set SIDECAR_IMAGE=machine.tar. The second step is privileged because mmdebstrap mounts /proc and /dev.
FROM node:24-trixie-slim
WORKDIR /project
COPY . .
RUN npm ci --ignore-scripts
CMD ["node", "container/build.ts", "--archive", "/out/machine.tar"]
