# The config of `model-audit demo housing`, which trains the model and saves the files named here beside it.
title: California house values
about:
  version: "1.0"
  owner: Property valuation
  purpose: Estimates a census block group's median house value, in units of $100,000.
  limitations: >-
    A demonstration on 1990 US census data (Pace and Barry, 1997). Values are capped at $500,000.
  reviewers: [Model validation]

model:
  path: model.joblib  # paths are relative to this file
  allow_pickle: true  # loading a pickle runs its code, so say this only of files you trust

data:
  path: test.csv      # the rows to audit; without `id`, they go by number from 0
  train: train.csv
  target: MedHouseVal
  sample: holdout
  labels:             # readable names for the report
    MedHouseVal: house value
    MedInc: Median income
    HouseAge: Age of houses
    AveRooms: Rooms per household
    AveBedrms: Bedrooms per household
    AveOccup: People per household

patterns:             # name: regular expression; a pattern's features are also shuffled together
  location: ^(Latitude|Longitude)$
  rooms: ^Ave(Rooms|Bedrms)$
unmatched: keep       # the other features stand alone

dependence:
  data: train         # average over the training rows
  features: [MedInc, HouseAge, AveRooms, AveBedrms, Population, AveOccup, Latitude, Longitude]
