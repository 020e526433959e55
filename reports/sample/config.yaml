title: Breast tumour classifier
about:
  version: '1.0'
  owner: Diagnostic modelling
  purpose: Estimates whether a breast mass is malignant from measurements of its cell
    nuclei.
  limitations: A demonstration on the 569 samples of the Wisconsin diagnostic data
    set (Wolberg, Street and Mangasarian). Not for clinical use.
  reviewers: [Model validation]
model: {path: model.joblib, allow_pickle: true, positive_class: malignant}
data:
  path: test.csv
  train: train.csv
  id: [sample]
  target: diagnosis
  sample: holdout
examples: {highest: 1, near_cut_off: 1, lowest: 1, errors: 1}
patterns: {size: radius|perimeter|area, concavity: concav, shape: compactness|symmetry|fractal,
  smoothness: smoothness, texture: texture}
