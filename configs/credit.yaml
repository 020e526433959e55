# The config of `model-audit demo credit`, which trains the model and saves the files named here beside it.
# It is a whole model review: segments, expected directions, reasons, gates, a waiver and frameworks.
title: Card default model
about:
  version: "1.0"
  owner: Retail credit risk
  purpose: Estimates the chance that a cardholder misses next month's payment, to decide on credit limits.
  limitations: >-
    A demonstration on Taiwanese accounts of 2005 (Yeh, 2009; CC BY 4.0). It takes sex, marital status
    and age as inputs so that the audit has something to find; a lender's model mostly may not.
  reviewers: [Model validation, Model risk committee]

model:
  path: model.joblib  # paths are relative to this file
  allow_pickle: true  # loading a pickle runs its code, so say this only of files you trust
  positive_class: 1
  threshold: 0.3      # a score at or above this is a predicted default
  adverse: high       # a high score counts against the cardholder

data:
  path: test.csv
  train: train.csv
  id: ID
  target: default
  sample: holdout
  labels:             # readable names for the report
    LIMIT_BAL: Credit limit
    SEX: Sex
    EDUCATION: Education
    MARRIAGE: Marital status
    AGE: Age
    PAY_0: Repayment status, September
    PAY_2: Repayment status, August
    PAY_3: Repayment status, July
    PAY_4: Repayment status, June
    PAY_5: Repayment status, May
    PAY_6: Repayment status, April
    BILL_AMT1: Bill, September
    BILL_AMT2: Bill, August
    BILL_AMT3: Bill, July
    BILL_AMT4: Bill, June
    BILL_AMT5: Bill, May
    BILL_AMT6: Bill, April
    PAY_AMT1: Amount paid, September
    PAY_AMT2: Amount paid, August
    PAY_AMT3: Amount paid, July
    PAY_AMT4: Amount paid, June
    PAY_AMT5: Amount paid, May
    PAY_AMT6: Amount paid, April

examples:             # rows that get a page each; `ids: [...]` names your own
  highest: 2
  lowest: 1
  errors: 1

patterns:             # name: regular expression; each feature must match exactly one
  repayment: ^PAY_\d
  bills: ^BILL_AMT
  payments: ^PAY_AMT
  limit: ^LIMIT_BAL$
  personal: ^(SEX|EDUCATION|MARRIAGE|AGE)$

dependence:
  features: [PAY_0, PAY_2, LIMIT_BAL, BILL_AMT1, PAY_AMT1, AGE]
  pairs: [[PAY_0, LIMIT_BAL]]

segments:
  - SEX               # 1 is male, 2 is female
  - [SEX, MARRIAGE]   # an intersection; 1 is married, 2 is single, others are other
  - {column: AGE, bins: [25, 40, 62]}
protected: [SEX, MARRIAGE, AGE]

expect:               # the direction in which each should move the score
  PAY_0: increasing
  LIMIT_BAL: decreasing

reasons:              # for each adverse decision, by pattern, in your words
  top: 4
  reference: all      # or near_threshold: the accepted rows nearest the cut-off
  codes:
    repayment: {code: R01, text: Recent record of repayment, missing_text: No repayment history}
    bills: {code: R02, text: Size of recent bills, missing_text: No billing history}
    payments: {code: R03, text: Amounts recently paid, missing_text: No record of payments}
    limit: {code: R04, text: Current credit limit, missing_text: No credit limit on file}
    personal: {code: R05, text: "Age, sex, education or marital status", missing_text: No personal details}

gates:                # findings only warn; a gate that isn't met fails the run
  - {measure: roc_auc, min: 0.72}
  - {name: repayment_drift, measure: psi, feature: PAY_0, max: 0.1, inconclusive: warn}
  - {name: four_fifths, measure: favourable_ratio, segment: SEX, min: 0.8}

waivers:              # after its last day, the check counts again
  - check: performance.overfit
    reason: Fully grown trees fit their training rows by design. The gates judge held-out rows.
    owner: Head of model risk
    expires: 2035-12-31

report:
  frameworks: [sr-26-2, eu-ai-act, reg-b, ss1-23]
