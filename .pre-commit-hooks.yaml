# By suffix and not by `types`, since pre-commit has no tag for .kps, .xpu or .hip.
- id: macromigrate
  name: macromigrate
  description: Rewrite check macros and asserts as explicit errors.
  entry: macromigrate apply
  language: python
  files: (?i)\.(cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp|tcc|txx|inc|cppm|ccm|cxxm|ixx|cu|cuh|kps|xpu|hip|mm|py|pyw)$
  require_serial: true
- id: macromigrate-check
  name: macromigrate check
  description: Report the check macros and asserts that macromigrate would rewrite.
  entry: macromigrate check
  language: python
  files: (?i)\.(cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp|tcc|txx|inc|cppm|ccm|cxxm|ixx|cu|cuh|kps|xpu|hip|mm|py|pyw)$
  require_serial: true
- id: macromigrate-lint
  name: macromigrate lint
  description: Report the mistakes in the target's own checks, such as a format that lacks an argument.
  entry: macromigrate lint
  language: python
  files: (?i)\.(cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp|tcc|txx|inc|cppm|ccm|cxxm|ixx|cu|cuh|kps|xpu|hip|mm)$
  require_serial: true
