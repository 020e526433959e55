<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="cancer" timestamp="2027-01-02T08:01:36" tests="19" failures="0" errors="0" skipped="4">
    <testcase classname="cancer.integrity" name="additivity.lorax" time="0">
      <system-out>Passed. The base plus Lorax contributions equals the model's own output on 143 explained rows: the largest gap is 2.2e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="additivity.shap" time="0">
      <system-out>Passed. The base plus SHAP values equals the model's own output on 143 explained rows: the largest gap is 7.8e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="shap.cross_check" time="0">
      <system-out>Passed. SHAP values agree with the shap library's TreeExplainer on 3 rows: the largest gap is 9.7e−17, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="model.fidelity" time="0">
      <system-out>Passed. Outputs rebuilt from the model's structure agree with the model's own output on 569 rows: the largest gap is 6.7e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="model.score_match" time="0">
      <skipped message="Not applicable. There are no stored scores to compare: data.score isn't set." />
    </testcase>
    <testcase classname="cancer.finding" name="data.overlap" time="0">
      <system-out>Passed. No audited row repeats a training row.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.dominant" time="0">
      <system-out>Passed. No one feature explains nearly everything: worst area holds 31% of all permutation importance.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="protected.used" time="0">
      <skipped message="Not applicable. The config names no protected columns." />
    </testcase>
    <testcase classname="cancer.finding" name="protected.proxy" time="0">
      <skipped message="Not applicable. The config names no protected columns." />
    </testcase>
    <testcase classname="cancer.finding" name="segments.gap" time="0">
      <skipped message="Not applicable. The config names no segments or protected columns." />
    </testcase>
    <testcase classname="cancer.finding" name="performance.overfit" time="0">
      <system-out>Passed. The model does little or no worse on the audited rows: AUC is 1.000 on the training rows and 0.996 (0.985 to 0.999) on the audited rows.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="performance.calibration" time="0">
      <system-out>Passed. By decile, predictions are typically off by 5.5 percentage points, which is within sampling noise.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="data.drift" time="0">
      <system-out>Passed. No feature has moved materially and beyond sampling noise: the largest PSI is 0.335, for area error, which chance can give on so few rows. The score's is 0.143.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.overfit" time="0">
      <system-out>Passed. No feature matters on the training rows while clearly not mattering on the audited rows.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.impurity_bias" time="0">
      <system-out>Passed. Impurity importance doesn't clearly overstate any feature with many distinct values.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.correlated" time="0">
      <system-out>Warning. The features worst compactness and worst concavity are strongly correlated (0.92), as are 16 other pairs, so their separate importances can mislead. The pattern '^(worst compactness|worst concavity)$' would measure them together.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="explanations.disagree" time="0">
      <system-out>Passed. Lorax and SHAP broadly agree on the main features of 6 examples.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="examples.outside_data" time="0">
      <system-out>Passed. No example has a value far outside the training rows' range, or a level that they lack.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="patterns.unused" time="0">
      <system-out>Passed. Every pattern matches at least one feature.</system-out>
    </testcase>
  </testsuite>
</testsuites>
