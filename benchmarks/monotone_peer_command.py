"""What an analyst would run in place of `rbfkit fit monotone`: pandas, then LightGBM."""

import sys

import lightgbm
import pandas as pd

data, increasing, threads, out = sys.argv[1:]
table = pd.read_csv(data)
target = table.pop("target")
constraints = [int(name in increasing.split(",")) for name in table.columns]
model = lightgbm.LGBMClassifier(monotone_constraints=constraints, n_jobs=int(threads), verbose=-1)
model.fit(table, target).booster_.save_model(out)
