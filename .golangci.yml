version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled, behaviour]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
