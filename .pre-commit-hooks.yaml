- id: memlint
  name: memlint
  description: Find leaks, wrong frees and bad accesses in MLIR.
  entry: memlint check --force-exclude
  language: python
  files: \.(mlir|fir|ttir|ttgir)$
  require_serial: true

- id: memlint-fix
  name: memlint --fix
  description: Apply memlint's safe fixes to MLIR, and report what remains.
  entry: memlint check --force-exclude --fix
  language: python
  files: \.(mlir|fir|ttir|ttgir)$
  require_serial: true
