# The config of `model-audit demo credit`, which trains the model and saves the files named here beside it.
# It is a whole model review: a calibrated, monotone booster, with grades, a scenario, a challenger and gates.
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
    utilisation: Share of limit used  # the model derives it, as BILL_AMT1 / LIMIT_BAL
    repayment: Repayment record       # patterns can have names too
    bills: Bills
    payments: Payments
    limit: Limit and its use
    personal: Personal details
  values:             # readable names for levels and classes
    default: {0: No default, 1: Default}
    SEX: {1: Male, 2: Female}
    MARRIAGE: {0: Unknown, 1: Married, 2: Single, 3: Other}
    EDUCATION:        # the publisher doesn't document 0, 5 or 6
      {1: Graduate school, 2: University, 3: High school, 4: Other, 0: Unknown (0), 5: Unknown (5), 6: Unknown (6)}
    PAY_0: &status    # the publisher documents neither -2 nor 0; these are their usual readings
      -2: Card not used
      -1: Paid in full
      0: Revolving
      1: 1 month late
      2: 2 months late
      3: 3 months late
      4: 4 months late
      5: 5 months late
      6: 6 months late
      7: 7 months late
      8: 8 months late
    PAY_2: *status
    PAY_3: *status
    PAY_4: *status
    PAY_5: *status
    PAY_6: *status

examples:             # rows explained one by one; `ids: [...]` names your own
  highest: 1
  near_cut_off: 1
  lowest: 1
  num_features: 8

patterns:             # name: regular expression; each feature must match exactly one
  repayment: ^PAY_\d
  bills: ^BILL_AMT
  payments: ^PAY_AMT
  limit: ^(LIMIT_BAL|utilisation)$
  personal: ^(SEX|EDUCATION|MARRIAGE|AGE)$

dependence:
  features: [PAY_0, LIMIT_BAL, PAY_AMT1, AGE]

segments:
  - SEX
  - [SEX, MARRIAGE]   # an intersection
  - {column: AGE, bins: [25, 40, 62]}
protected: [SEX, MARRIAGE, AGE]

expect:               # the direction in which each should move the score
  PAY_0: increasing
  LIMIT_BAL: decreasing

grades: {A: 0.08, B: 0.15, C: 0.3, D: 0.6, E: 1}  # each grade's highest probability

scenarios:
  downturn: {BILL_AMT1: {times: 1.25}, PAY_AMT1: {times: 0.5}, PAY_AMT2: {times: 0.5}}

challengers:          # the same recipe, fitted without sex, marital status and age
  No protected inputs: {path: challenger.joblib, allow_pickle: true}

reasons:              # for each adverse decision, by pattern, in your words
  top: 4
  reference: all      # or near_threshold: the accepted rows nearest the cut-off
  codes:
    repayment: {code: R01, text: Recent record of repayment, missing_text: No repayment history}
    bills: {code: R02, text: Size of recent bills, missing_text: No billing history}
    payments: {code: R03, text: Amounts recently paid, missing_text: No record of payments}
    limit: {code: R04, text: Credit limit and how much of it is used, missing_text: No credit limit on file}
    personal: {code: R05, text: "Age, sex, education or marital status", missing_text: No personal details}

gates:                # findings only warn; a gate that isn't met fails the run
  - {measure: roc_auc, min: 0.72}
  - {name: repayment_drift, measure: psi, feature: PAY_0, max: 0.1, inconclusive: warn}
  - {name: four_fifths, measure: favourable_ratio, segment: SEX, min: 0.8}

waivers:              # after its last day, the check counts again
  - check: protected.proxy
    case: "AGE: LIMIT_BAL"
    reason: Young cardholders have low limits, but the limit is a measure of risk in its own right.
    owner: Head of model risk
    expires: 2035-12-31

notes: credit-notes.yaml  # the reviewer's opinion, commentary and findings

report:
  frameworks: [sr-26-2, eu-ai-act, reg-b, ss1-23]
