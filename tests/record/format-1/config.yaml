title: Tiny model
model: {path: model.joblib, allow_pickle: true, adverse: high}
data:
  path: test.csv
  train: train.csv
  id: [account]
  target: late
examples: {highest: 1}
patterns: {age: age, money: income|debt}
importance: {repeats: 2}
dependence:
  grid: 5
  pairs:
  - [income, debt]
segments:
- column: [age]
  bins: [0.0]
reasons: {top: 2}
gates:
- {measure: roc_auc, min: 0.99}
waivers:
- {check: gate.roc_auc, reason: Known, owner: Model risk, expires: '2024-01-01'}
baseline: earlier
report:
  frameworks: [sr-26-2]
