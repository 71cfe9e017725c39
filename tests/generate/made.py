"""Generated tasks by id, each made once for all the tests."""

import replan


def made(task_id):
    return replan.load_pack(task_id.split("-")[0])[task_id]
