# GRPO on `replan export --prompts`, for verl 0.9. docs/training.md has the command.
defaults:
  - ppo_trainer
  - _self_

data:
  train_files: train.parquet
  val_files: eval.parquet
  train_batch_size: 32
  max_prompt_length: 8192 # verl's 512 holds none of the prompts
  max_response_length: 8192
  custom_cls: # finds an overlong prompt before training starts
    path: pkg://replan.integrations.verl_loop
    name: CheckedDataset

reward:
  custom_reward_function:
    path: pkg://replan.integrations.verl

algorithm:
  adv_estimator: grpo

actor_rollout_ref:
  model:
    path: Qwen/Qwen3-4B-Instruct-2507
  actor:
    ppo_mini_batch_size: 32
    use_dynamic_bsz: true
    ppo_max_token_len_per_gpu: 24576 # at least a prompt and a response
  rollout:
    name: vllm
    n: 8
    tensor_model_parallel_size: 1
    max_model_len: 24576

trainer:
  project_name: replan
  experiment_name: single_turn
  logger: [console]
  n_gpus_per_node: 1
