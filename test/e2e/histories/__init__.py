"""Random histories of two releases, and of a user who keeps data on their objects meanwhile.

| File | Job |
|---|---|
| history.py | the kinds of step, and which of them a seed takes |
| commits.py | what a chart renders, and the spec that goes with it |
| user.py | what the user adds between two steps |
| disturbances.py | kills, restarts of the API server and lists that fail |
| trial.py | one change: its plan, the operator's work, and the two checks |
| forecast.py | the first check: the plan against the audit log |
| losses.py | the second: the promise of docs/deleting.md |
| world.py | one look at a history's objects |
| lane.py | a control plane and an operator, which histories use in turn |
| __main__.py | many histories in several lanes, for hack/histories |
"""
