# The settings of every container. docs/configuration.md lists them all.
# Keys do not belong here: they go in secrets/, which only workers are given.

# backend: openrouter
# model: vendor/model-name
# max_cost: 5
