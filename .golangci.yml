version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - errorlint
    - unconvert
  exclusions:
    presets:
      - std-error-handling
