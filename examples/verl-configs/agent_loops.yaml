# Each row of `replan export --episodes` names this loop. Add `pack: PATH` if your own pack has moved.
- name: replan
  _target_: replan.integrations.verl_loop.EpisodeLoop
