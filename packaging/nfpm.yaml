# The Debian package. make dist sets the variables.
name: goalrun
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: devel
maintainer: The goalrun authors <goalrun@example.invalid>
description: |
  keep a coding agent working until the job is done
  goalrun runs a coding agent's own CLI. When the agent stops, it runs the
  goal's check, asks a judge model, and types the next message.
recommends: [git]
umask: 0o022
contents:
  - {expand: true, src: "${STAGE}/goalrun", dst: /usr/bin/goalrun}
  - {expand: true, src: "${STAGE}/goalrun.1.gz", dst: /usr/share/man/man1/goalrun.1.gz}
  - {expand: true, src: "${STAGE}/completions/goalrun.bash", dst: /usr/share/bash-completion/completions/goalrun}
  - {expand: true, src: "${STAGE}/completions/goalrun.zsh", dst: /usr/share/zsh/vendor-completions/_goalrun}
  - {expand: true, src: "${STAGE}/completions/goalrun.fish", dst: /usr/share/fish/vendor_completions.d/goalrun.fish}
  - {expand: true, src: "${STAGE}/README.md", dst: /usr/share/doc/goalrun/README.md}
  - {expand: true, src: "${STAGE}/docs", dst: /usr/share/doc/goalrun/docs, type: tree}
