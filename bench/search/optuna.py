"""Serves Optuna's default sampler, one JSON request and answer to a line."""
import json
import sys

import optuna

optuna.logging.set_verbosity(optuna.logging.ERROR)
print(json.dumps(optuna.__version__), flush=True)

for line in sys.stdin:
    request = json.loads(line)
    if "Parameters" in request:
        parameters, seed, studies = request["Parameters"], request["Seed"], {}
        continue
    if "Cost" in request:
        if request["Cost"] is None:
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        else:
            study.tell(trial, request["Cost"])
        continue
    which = request["Input"]
    if which not in studies:
        studies[which] = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1000 * seed + which))
    study = studies[which]
    trial, point = study.ask(), []
    for i, p in enumerate(parameters):
        if any(point[c["Parameter"]] not in c["In"] for c in p["When"] or []):
            point.append(None)
        elif p["Count"]:
            point.append(trial.suggest_categorical(str(i), list(range(p["Count"]))))
        elif p["Whole"]:
            point.append(trial.suggest_int(str(i), int(p["Min"]), int(p["Max"]), log=p["Log"]))
        else:
            point.append(trial.suggest_float(str(i), p["Min"], p["Max"], log=p["Log"]))
    print(json.dumps(point), flush=True)
