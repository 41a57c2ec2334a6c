"""A training run in a process of its own, which is killed outright partway."""

import multiprocessing
import os
import signal

import pytest


def _train_until(step, verb, corpus, options):
    from transformers import DefaultFlowCallback

    import swim

    def die(self, args, state, control, **_):
        if state.global_step == step:
            os.kill(os.getpid(), signal.SIGKILL)

    DefaultFlowCallback.on_step_begin = die
    getattr(swim, verb)(corpus, **options)


def kill_after(step, verb, corpus, **options):
    if "forkserver" not in multiprocessing.get_all_start_methods():
        pytest.skip("this system has no SIGKILL")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["swim.training.grpo", "swim.training.sft"])  # torch loads once for all kills
    process = context.Process(target=_train_until, args=(step, verb, corpus, options))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
