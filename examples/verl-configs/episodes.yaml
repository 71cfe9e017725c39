# GRPO on `replan export --episodes`: whole episodes with checks, for verl 0.9.
defaults:
  - single_turn
  - _self_

data:
  max_response_length: 16384 # the tools' answers count too

actor_rollout_ref:
  rollout:
    multi_turn:
      enable: true
      format: hermes # the model's way of writing a call. Qwen3.5 and later need qwen3_coder
    agent:
      agent_loop_config_path: examples/verl-configs/agent_loops.yaml

trainer:
  experiment_name: episodes
