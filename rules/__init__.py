"""The built-in rule files, installed as `macromigrate.rules`."""
