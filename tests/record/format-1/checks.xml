<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tiny" timestamp="2023-11-14T22:13:20" tests="21" failures="0" errors="0" skipped="4">
    <testcase classname="tiny.integrity" name="additivity.lorax" time="0">
      <system-out>Passed. The base plus Lorax contributions equals the model's own output on 150 explained rows: the largest gap is 1.1e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="additivity.shap" time="0">
      <system-out>Passed. The base plus SHAP values equals the model's own output on 150 explained rows: the largest gap is 3.3e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="additivity.reasons" time="0">
      <system-out>Passed. The base plus the values behind the reasons equals the model's own output on 68 explained rows: the largest gap is 1.1e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="shap.cross_check" time="0">
      <system-out>Passed. SHAP values agree with the shap library's TreeExplainer on 3 rows: the largest gap is 1.9e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="model.fidelity" time="0">
      <system-out>Passed. Outputs rebuilt from the model's structure agree with the model's own output on 400 rows: the largest gap is 0, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="model.score_match" time="0">
      <skipped message="Not applicable. There are no stored scores to compare: data.score isn't set." />
    </testcase>
    <testcase classname="tiny.gate" name="gate.roc_auc" time="0">
      <skipped message="Waived. The AUC is 0.87 (0.79 to 0.92) and must be at least 0.99. Waived by Model risk until 1 January 2024: Known." />
    </testcase>
    <testcase classname="tiny.finding" name="data.overlap" time="0">
      <system-out>Passed. No audited row repeats a training row.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.dominant" time="0">
      <system-out>Passed. No one feature explains nearly everything: income holds 50% of all permutation importance.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="protected.used" time="0">
      <skipped message="Not applicable. The config names no protected columns." />
    </testcase>
    <testcase classname="tiny.finding" name="protected.proxy" time="0">
      <skipped message="Not applicable. The config names no protected columns." />
    </testcase>
    <testcase classname="tiny.finding" name="segments.gap" time="0">
      <system-out>Passed. No two groups differ materially and beyond sampling noise. Some gaps are large but rest on too few rows to tell.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="performance.overfit" time="0">
      <system-out>Passed. The model does little or no worse on the audited rows: AUC is 0.924 on the training rows and 0.87 (0.79 to 0.92) on the audited rows.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="performance.calibration" time="0">
      <system-out>Passed. By decile, predictions are typically off by 17 percentage points, which is within sampling noise.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="data.drift" time="0">
      <system-out>Passed. No feature has moved materially and beyond sampling noise: the largest PSI is 0.143, for income, which chance can give on so few rows. The score's is 0.140.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.overfit" time="0">
      <system-out>Passed. No feature matters on the training rows while clearly not mattering on the audited rows.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.impurity_bias" time="0">
      <system-out>Warning. Impurity importance overstates features with many distinct values: age has 12% of it and 0% of the permutation importance.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.correlated" time="0">
      <system-out>Passed. No important feature has a rank correlation of 0.8 or more with another outside its pattern.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="explanations.disagree" time="0">
      <system-out>Passed. Lorax and SHAP broadly agree on the main features of 1 example.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="examples.outside_data" time="0">
      <system-out>Passed. No example has a value far outside the training rows' range, or a level that they lack.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="patterns.unused" time="0">
      <system-out>Passed. Every pattern matches at least one feature.</system-out>
    </testcase>
  </testsuite>
</testsuites>
