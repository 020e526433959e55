# The config of `model-audit demo`, which trains the model and saves the files named here beside it.
# To audit your own model, change the paths and names, or let `model-audit init` write a config.
title: Breast tumour classifier
about:
  version: "1.0"
  owner: Diagnostic modelling
  purpose: Estimates whether a breast mass is malignant from measurements of its cell nuclei.
  limitations: >-
    A demonstration on the 569 samples of the Wisconsin diagnostic data set (Wolberg, Street and
    Mangasarian). Not for clinical use.
  reviewers: [Model validation]

model:
  path: model.joblib        # paths are relative to this file
  allow_pickle: true        # loading a pickle runs its code, so say this only of files you trust
  positive_class: malignant # scores are the probability of this class

data:
  path: test.csv            # the rows to audit
  train: train.csv          # adds drift, and importance on training rows
  id: sample
  target: diagnosis
  sample: holdout           # the model never saw the audited rows

examples:                   # rows explained one by one; `ids: [...]` names your own
  highest: 1
  near_cut_off: 1
  lowest: 1
  errors: 1

patterns:                   # name: regular expression; each feature must match exactly one
  size: radius|perimeter|area
  concavity: concav
  shape: compactness|symmetry|fractal
  smoothness: smoothness
  texture: texture
