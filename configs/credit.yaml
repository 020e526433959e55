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
    Sex is coded 1 for male and 2 for female; marital status 1 for married, 2 for single, and 0 or 3 for other.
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
    PAY_0: September repayment status
    PAY_2: August repayment status
    PAY_3: July repayment status
    PAY_4: June repayment status
    PAY_5: May repayment status
    PAY_6: April repayment status
    BILL_AMT1: September bill
    BILL_AMT2: August bill
    BILL_AMT3: July bill
    BILL_AMT4: June bill
    BILL_AMT5: May bill
    BILL_AMT6: April bill
    PAY_AMT1: September payment
    PAY_AMT2: August payment
    PAY_AMT3: July payment
    PAY_AMT4: June payment
    PAY_AMT5: May payment
    PAY_AMT6: April payment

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
  - SEX
  - [SEX, MARRIAGE]   # an intersection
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
