<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tiny" timestamp="2023-11-14T22:13:20" tests="31" failures="0" errors="0" skipped="4">
    <testcase classname="tiny.integrity" name="additivity.lorax" time="0">
      <system-out>Passed. The base plus Lorax contributions equals the model's own output on 900 explained rows: the largest gap is 1.1e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="additivity.shap" time="0">
      <system-out>Passed. The base plus SHAP values equals the model's own output on 900 explained rows: the largest gap is 3.3e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="additivity.reasons" time="0">
      <system-out>Passed. The base plus the values behind the reasons equals the model's own output on 456 explained rows: the largest gap is 1.1e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="shap.cross_check" time="0">
      <system-out>Passed. SHAP values agree with the shap library's TreeExplainer on 3 rows: the largest gap is 2.2e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="model.fidelity" time="0">
      <system-out>Passed. Outputs rebuilt from the model's structure agree with the model's own output on 1,150 rows: the largest gap is 0, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="tiny.integrity" name="model.score_match" time="0">
      <skipped message="Not applicable. There are no stored scores to compare: data.score isn't set.">Not applicable. There are no stored scores to compare: data.score isn't set.</skipped>
    </testcase>
    <testcase classname="tiny.gate" name="gate.roc_auc" time="0">
      <skipped message="Waived. The AUC is 0.860 (0.834 to 0.882) and must be at least 0.99. Waived by Model risk until 1 January 2024: Known.">Waived. The AUC is 0.860 (0.834 to 0.882) and must be at least 0.99. Waived by Model risk until 1 January 2024: Known.
- roc_auc (waived): The AUC is 0.860 (0.834 to 0.882) and must be at least 0.99.</skipped>
    </testcase>
    <testcase classname="tiny.finding" name="model.repeatable" time="0">
      <system-out>Passed. Rows that were scored again, in other batches, kept their scores.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="data.levels" time="0">
      <skipped message="Not applicable. No feature that matters to the scores is a category with values.">Not applicable. No feature that matters to the scores is a category with values.</skipped>
    </testcase>
    <testcase classname="tiny.finding" name="data.overlap" time="0">
      <system-out>Passed. No audited row repeats a training row.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="performance.skill" time="0">
      <system-out>Passed. The model doesn't rank materially worse than chance: the AUC for “Late” is 0.86, where chance gives 0.5.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.dominant" time="0">
      <system-out>Passed. No one feature explains nearly everything: debt holds 54% of all permutation importance. Alone, debt predicts best, with a Gini of 0.58.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="protected.used" time="0">
      <system-out>Warning: high. The model takes protected column age as input. Of 456 adverse decisions explained, the principal reasons include age for 264.
- age: The model takes age as input.
Next step: Remove the input and retrain, or record the legal basis in a waiver.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="protected.proxy" time="0">
      <system-out>Passed. No important feature that isn't itself protected clearly predicts a group of age on its own. The nearest is debt for age, with an AUC of 0.487 (0.449 to 0.524).</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="segments.gap" time="0">
      <system-out>Warning: high. Groups differ by more than sampling noise: by age, the favourable rate is 42.7% for under 0 and 55.6% for 0 and over, a ratio of 0.77. The finding has 2 cases in all.
- age = under 0: favourable_rate: By age, the favourable rate is 42.7% for under 0 and 55.6% for 0 and over, a ratio of 0.77.
- age = under 0: false_positive_rate: By age, the false positive rate is 13.5% for 0 and over and 32% for under 0.
Next step: Compare the groups' outcomes and errors, and look for a model that does as well with a smaller gap.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="data.special_codes" time="0">
      <system-out>Passed. No repeated value was found to stand apart from the rest of its feature, as a code would.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="data.missingness" time="0">
      <system-out>Passed. No feature that the model reads has blanks.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="data.outliers" time="0">
      <system-out>Passed. No value was found to be orders of magnitude beyond what the rest of its feature leads up to.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="performance.overfit" time="0">
      <system-out>Passed. The model doesn't do much worse on the audited rows: AUC is 0.924 on the training rows and 0.860 (0.834 to 0.882) on the audited rows.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="performance.calibration" time="0">
      <skipped message="Not applicable. Predictions can't all be taken at face value: across 10 bands of scores, predictions are typically off by 8.0 percentage points. That follows from the finding “Some grades fail their back-test”, so it isn't raised again.">Not applicable. Predictions can't all be taken at face value: across 10 bands of scores, predictions are typically off by 8.0 percentage points. That follows from the finding “Some grades fail their back-test”, so it isn't raised again.</skipped>
    </testcase>
    <testcase classname="tiny.finding" name="performance.period" time="0">
      <system-out>Passed. None of the 6 months that were judged stands apart in its outcomes. In a typical one, a gap of about 16 percentage points in the “Late” rate (49.7% overall) would most likely have shown. No month shows a jump in the score or a feature.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="grades.backtest" time="0">
      <system-out>Warning: medium. In grade C, the “Late” rate is 90.6%, against 83.8% predicted (222 events in 245 rows). It fails its back-test. So does grade A.
- C: In grade C, the “Late” rate is 90.6%, against 83.8% predicted (222 events in 245 rows).
- A: In grade A, the “Late” rate is 11.2%, against 20.8% predicted (27 events in 242 rows).
Next step: Recalibrate those grades or redraw their cut-offs, and review the prices and limits that rest on them.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="performance.weak_spot" time="0">
      <system-out>Passed. A search of 3 features confirmed no group whose outcomes differ materially from those of all rows with the same scores. In a tenth of the rows, a gap of about 33 percentage points in the “Late” rate (49.7% overall) would most likely have shown.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="challenger.better" time="0">
      <system-out>Warning: medium. The challenger bureau does clearly better: its AUC is 0.902 against the model's 0.860, a difference of +0.042 (95% interval +0.027 to +0.058). Also ahead: linear benchmark.
- bureau: The challenger bureau does clearly better: its AUC is 0.902 against the model's 0.860, a difference of +0.042 (95% interval +0.027 to +0.058).
- linear benchmark: The linear benchmark does clearly better: its AUC is 0.899 against the model's 0.860, a difference of +0.039 (95% interval +0.025 to +0.054).
Next step: Confirm that the challenger never saw these rows. Then adopt it, or record why the model stays.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="data.drift" time="0">
      <system-out>Passed. No feature has moved materially and beyond sampling noise: the largest PSI is 0.040, for debt. The score's is 0.045.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.overfit" time="0">
      <system-out>Passed. No feature that leads on the training rows is clearly unimportant on the audited rows.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.impurity_bias" time="0">
      <system-out>Warning: low. Impurity importance overstates features with many distinct values: age has 12% of the impurity importance and &lt;1% of the permutation importance.
- age: age has 12% of the impurity importance and &lt;1% of the permutation importance.
Next step: Rank by permutation importance, and correct any document that quotes the other.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="importance.correlated" time="0">
      <system-out>Passed. No important numeric feature has a rank correlation of 0.8 or more with another outside its pattern.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="patterns.unused" time="0">
      <system-out>Passed. Every pattern matches at least one feature.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="explanations.disagree" time="0">
      <system-out>Passed. Lorax and SHAP broadly agree on the main features of 1 example.</system-out>
    </testcase>
    <testcase classname="tiny.finding" name="examples.outside_data" time="0">
      <system-out>Passed. No example shows a value far outside the training rows' range, or a level that they lack.</system-out>
    </testcase>
  </testsuite>
</testsuites>
