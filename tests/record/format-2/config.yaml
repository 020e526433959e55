title: Tiny model
model: {path: model.joblib, allow_pickle: true, adverse: high}
data:
  path: test.csv
  train: train.csv
  id: [account]
  target: late
  date: opened
  values:
    late: {'0': Paid, '1': Late}
examples: {highest: 1}
patterns: {age: age, money: income|debt}
importance: {repeats: 2}
dependence:
  grid: 5
  pairs:
  - [income, debt]
grades:
  highest: {A: 0.3, B: 0.7, C: 1.0}
segments:
- column: [age]
  bins: [0.0]
protected: [age]
scenarios:
  recession:
    income: {plus: -0.5}
reasons: {top: 2}
challengers:
  bureau: {score: bureau}
gates:
- {measure: roc_auc, min: 0.99}
waivers:
- {check: gate.roc_auc, reason: Known, owner: Model risk, expires: '2024-01-01'}
baseline: format-1
notes: notes.yaml
report:
  frameworks: [sr-26-2]
