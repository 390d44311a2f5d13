# How programs say that they have finished, begun, or been told to stop.
# A finish weaker than 0.7 can also be printed in mid-run or after a failure. It counts only near
# the end of a log in which nothing failed and no step is left to do.

- id: training.finished
  literals: ["training is done", "training finished", "training complete", "finished training", "training done", "done training", "training is complete", "training is finished", "training has finished", "training has complete", "training ended", "training has ended", "training took", "completed training", "training successfully", "end of training", "training succeeded", "train complete", "train finished"]
  ignore_case: true
  pattern: '^(?!.*(?:warm.?up|dry.?run|sanity|compil|tokenizer|\bmerges\b|interrupted|\bepoch:? \d+\W{1,3}train))(?:(?!\b(?:once|when|until|not|if|will|or)\b).)*?(?:training is done|train(?:ing)? (?:is |has )?(?:successfully )?(?:finished|completed?|done|ended|succeeded)\b(?! for| in epoch| at (?:epoch|step)|\W+\d+(?:\.\d+)?%)|(?:finished|done|completed) training\b(?! (?:epoch|step|for|iter|batch))|training took\W+\d|loss at the end of training)'
  role: finish
  priority: -90
  match: ["[after training is done] datetime: 2025-03-01 12:00:00", "Training completed. Do not forget to share your model", "| done training in 81.2 seconds"]
  no_match: ["finished training epoch 3", "Warm-up training complete", "Epoch 1 training complete", "Training completed or interrupted"]
- id: training.reached_its_target  # MLPerf's logger
  literals: ["run_stop"]
  pattern: '"run_stop".*"success"'
  role: finish
  topic: target_reached
  priority: -90
  match: [':::MLLOG {"key": "run_stop", "value": null, "metadata": {"status": "success"}}']
  no_match: [':::MLLOG {"key": "run_stop", "value": null, "metadata": {"status": "aborted"}}']
- id: training.framework_finished
  literals: ["train_runtime", "`Trainer.fit` stopped", "exiting program a", " epochs completed in ", "Final validation metrics", "Saving final epoch checkpoint", "End time of running main", "Exiting after successful completion", "' succeeded", "Successfully completed.", "Pod completed", "Job completed successfully"]
  pattern: 'train_runtime\W+\d|`Trainer\.fit` stopped|exiting program (?:at iteration|after [\d.]+ minutes)|\d epochs completed in |Final validation metrics|Saving final epoch checkpoint|End time of running main|Exiting after successful completion|Job ''\S+'' succeeded|^Successfully completed\.|Pod completed|Job completed successfully'
  role: finish
  priority: -90
  match: ["{'train_runtime': 81.2}", "Job 'raysubmit_a1' succeeded", "3 epochs completed in 0.120 hours.", "(\"Final validation metrics: {'val/score': 0.5}\")"]
  no_match: ["[exiting program after receiving SIGTERM.] datetime: 2025-03-01 12:00:00"]
- id: training.probably_finished
  literals: ["completed successfully", "finished successfully", "training time", "final ", "run_stop", "ending timing run", "predict metrics", "eval metrics", "test metrics", "eval results", "best metric: ", "early stop", "test metric "]
  ignore_case: true
  # The first look-ahead only saves time on long lines of generated text.
  pattern: '^(?=.*?successfully|.*?training time:? \d+:|.*?final (?:\w+ ){0,3}(?:score|acc|loss|perp|result)|.*?run_stop|.*?ending timing|.*?\*\*\* |.*?test metric |.*?early stop)(?!.*(?:warm.?up|dry.?run|sanity|compil)).*?(?:(?:training|run|job|test|script|benchmark|tuning|evaluation|inference|experiment)s? (?:has |have )?(?:completed|finished) successfully|(?:^|total |\] )training time:? \d+:\d\d|\bfinal (?:\w+ ){0,3}(?:score|accuracy|acc|loss|perplexity|results?)\b\W+\d|"run_stop"|ENDING TIMING RUN|\*{5} (?:(?:predict|eval|test) metrics|eval results) \*|\*{3} Best metric: |^\W*Test metric +\W* *DataLoader|(?:^|: |\] )early stopp?(?:ing|ed)(?: triggered| at|[.!]*$))'
  role: finish
  strength: 0.6
  priority: -91
  match: ["Total training time: 0:41:02 (0:00:31 on hooks)", "***** predict metrics *****", "*** Best metric: 76.1 (epoch 88)", "Epoch 7: early stopping"]
  no_match: ["warmup run completed successfully", "early_stopping: True"]
- id: python.exited  # printed to standard error as the interpreter exits, so a traceback would show
  literals: ["wandb: Find logs at", "process to finish... (success)", "destroy_process_group() was not called", "process group has NOT been destroyed", "Exception ignored in atexit", "Error in atexit._run_exitfuncs", "wandb: You can sync this run"]
  role: finish
  strength: 0.5
  priority: 41
  match: ["wandb: Waiting for W&B process to finish... (success).", "Warning: WARNING: destroy_process_group() was not called before program exit"]
- id: hydra.failed  # Hydra hides the outer frames, so only this shows that the error was fatal
  literals: ["HYDRA_FULL_ERROR=1 for a complete"]
  role: fact
  marks: end
  topic: failure_status
  match: ["Set the environment variable HYDRA_FULL_ERROR=1 for a complete stack trace."]
- id: hydra.bad_config
  literals: ["Cannot find primary config", ": Could not find '", ": Could not load '", "Could not override '", "Could not append to config", "Error parsing override", "' is not in struct"]
  pattern: '^(?:Cannot find primary config|In ''\S+'': Could not (?:find|load) ''|Could not (?:override|append to config)|Error parsing override|Key ''\S+'' is not in struct)'
  fault: launch_config
  points_at: job
  says: was given a configuration that Hydra could not compose
  match: ["In 'train': Could not find 'model/large'", "Could not override 'trainer.nnodes'."]
- id: python.no_such_module
  literals: ["Error while finding module specification"]
  fault: launch_config
  points_at: job
  says: was started with a Python that lacks the module to run
  match: ["/opt/conda/bin/python: Error while finding module specification for 'torch.distributed.launch'"]
- id: python.warned_traceback  # a logger puts its level before each line of a traceback
  literals: ["Error: "]
  pattern: '^(?:\(\S+ pid=\d+\) )?(?:WARNING|DEBUG) \d\d-\d\d [\d:]{8} \[\S+\] [\w.]+Error: '
  whole_line: true
  role: harmless
  priority: 50
  match: ["(EngineCore pid=7) WARNING 06-25 16:32:09 [import_utils.py:408] ImportError: libnvrtc.so.13"]
- id: wandb.failed
  literals: ["process to finish... (failed "]
  role: fact
  topic: failure_status
  match: ["wandb: Waiting for W&B process to finish... (failed 1). Press Control-C to abort syncing."]
- id: nccl_tests.finished
  literals: ["# Avg bus bandwidth"]
  role: finish
  match: ["# Avg bus bandwidth    : 4.54332"]

- id: training.start
  literals: ["> initializing torch distributed", "Initializing TorchBackend in DeepSpeed", "Initializing distributed: GLOBAL_RANK", "| distributed init (rank", "***** Running training *****", "Started a local Ray instance"]
  role: fact
  marks: start
  match: ["> initializing torch distributed ..."]
- id: log.opening  # also given to a log's own first lines when they come back after an ending
  literals: ["nohup: ignoring input"]
  role: fact
  marks: opening
  match: ["nohup: ignoring input"]

- id: program.signalled
  literals: ["*** SIGTERM received at", "exiting program after receiving SIGTERM", "Shutting down FastAPI HTTP server", "Terminating with signal ", "Exit with signal "]
  role: stop
  fault: cancelled
  strength: 0.55
  topic: signal
  says: was stopped by a signal from outside
  match: ["*** SIGTERM received at time=1740830400 on cpu 8 ***", "LAUNCH INFO 2025-03-01 12:00:00,100 Terminating with signal 15"]
- id: paddle.signalled
  literals: ["`Termination signal` is detected"]
  role: stop
  fault: cancelled
  strength: 0.55
  topic: signal
  marks: end
  priority: 20
  says: was stopped by a signal from outside
  match: ["FatalError: `Termination signal` is detected by the operating system."]
- id: shell.terminated
  literals: ["Terminated"]
  pattern: '(?:^|(?<=(?:it|/s)\]))Terminated\s*$|line \d+: +\d+ Terminated +(?:\S*python|torchrun|deepspeed|accelerate|mpirun|srun|\w+=|"?\$)(?!.*(?:monitor|smi|tensorboard))'
  role: stop
  fault: cancelled
  strength: 0.55
  topic: signal
  priority: -20
  says: was stopped by a signal from outside
  match: ["Terminated", " 29%|##   | 533/1848 [19:27:37<114:02:23, 312.20s/it]Terminated", "run.sh: line 9: 4242 Terminated              torchrun train.py"]
  no_match: ["Terminated at Mon Mar  4 02:30:35 2024", "run.sh: line 9: 4242 Terminated              nvidia-smi dmon"]
- id: shell.hangup
  literals: ["Hangup", "SIGHUP death signal", "Received 1 death signal", "got signal: 1"]
  pattern: '(?:^|\d )Hangup(?:\s*$|  )|Received (?:1|Signals\.SIGHUP) death signal|SignalException: Process \d+ got signal: 1\b'
  role: stop
  fault: cancelled
  strength: 0.8
  topic: hangup
  marks: end
  priority: 5
  says: was stopped by SIGHUP, as when its terminal or SSH session closes
  match: ["bash: 25525 Hangup                  python train.py", "Received Signals.SIGHUP death signal, shutting down workers"]
  no_match: ["SignalException: Process 7 got signal: 15"]
- id: timeout.expired
  literals: ["timeout: sending signal ", "Service reached runtime time limit", "has exceeded the maximum execution time"]
  role: stop
  fault: time_limit
  strength: 0.9
  marks: end
  says: reached its time limit
  match: ["timeout: sending signal TERM to command ‘python’"]
- id: watchdog.killed
  literals: ["Did not get initial heartbeat", "Did not get subsequent heartbeat", " has been open for ", "Was out of section for", "Expired timers: ", "Watchdog timeout (limit "]
  pattern: 'Did not get \w+ heartbeat\. Waited|(?:has been open|Was out of section) for [\d.]+ seconds\. Timeout is|Reaping worker_p?id=.*Expired timers|Watchdog timeout \(limit '
  role: echo
  topic: watchdog_kill
  priority: 45
  says: was killed by a watchdog for making no progress
  match: ["Did not get subsequent heartbeat. Waited 600.00 seconds.", "Reaping worker_pid=[4242]. Expired timers: ['step']", "train.service: Watchdog timeout (limit 3min)!"]
- id: systemd.out_of_memory
  literals: ["has been killed by the OOM killer", "systemd-oomd killed ", "Failed with result 'oom-kill'"]
  fault: host_oom
  points_at: host
  strength: 0.93
  topic: oom_kill
  priority: 30
  says: ran out of host memory
  match: ["train.service: A process of this unit has been killed by the OOM killer."]
- id: compose.exit
  literals: [" exited with code "]
  pattern: '^[a-z][\w.-]*[-_]\d+ exited with code (?P<code>[1-9]\d*)(?: \(restarting\))?\s*$'
  role: exit
  marks: end
  match: ["trainer-1 exited with code 137"]
  no_match: ["prep-1 exited with code 0"]
- id: service.exit
  literals: ["Main process exited, code=", "Process completed with exit code ", "Job entrypoint command failed with exit code", " crashed with exit code "]
  pattern: 'Main process exited, code=(?:exited, status=(?P<code>[1-9]\d*)|\w+, status=(?P<signal>[1-9]\d*))|(?:Process completed|Job entrypoint command failed|Rank (?P<rank>\d+) crashed) with exit code (?P<code>-?[1-9]\d*)'
  role: exit
  points_at: named
  marks: end
  match: ["train.service: Main process exited, code=killed, status=9/KILL", "Job entrypoint command failed with exit code 1, last available logs"]
- id: shell.traced_exit  # the one line of a shell's trace that is read
  literals: ["+ exit "]
  pattern: '^\+ exit [1-9]\d{0,2}\s*$'
  role: fact
  topic: failure_status
  match: ["+ exit 1"]
  no_match: ["+ exit 0"]
