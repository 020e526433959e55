<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="cancer" timestamp="2027-01-05T08:26:12" tests="27" failures="0" errors="0" skipped="6">
    <testcase classname="cancer.integrity" name="additivity.lorax" time="0">
      <system-out>Passed. The base plus Lorax contributions equals the model's own output on 143 explained rows: the largest gap is 2.2e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="additivity.shap" time="0">
      <system-out>Passed. The base plus SHAP values equals the model's own output on 143 explained rows: the largest gap is 7.8e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="shap.cross_check" time="0">
      <system-out>Passed. SHAP values agree with the shap library's TreeExplainer on 3 rows: the largest gap is 5.6e−17, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="model.fidelity" time="0">
      <system-out>Passed. Outputs rebuilt from the model's structure agree with the model's own output on 569 rows: the largest gap is 6.7e−16, against a tolerance of 1.0e−9.</system-out>
    </testcase>
    <testcase classname="cancer.integrity" name="model.score_match" time="0">
      <skipped message="Not applicable. There are no stored scores to compare: data.score isn't set.">Not applicable. There are no stored scores to compare: data.score isn't set.</skipped>
    </testcase>
    <testcase classname="cancer.finding" name="model.repeatable" time="0">
      <system-out>Passed. Rows that were scored again, in other batches, kept their scores.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="data.levels" time="0">
      <skipped message="Not applicable. The model reads no important feature as a category, all-blank ones aside.">Not applicable. The model reads no important feature as a category, all-blank ones aside.</skipped>
    </testcase>
    <testcase classname="cancer.finding" name="data.overlap" time="0">
      <system-out>Passed. No audited row repeats a training row.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="performance.skill" time="0">
      <system-out>Passed. The model doesn't rank materially worse than chance: the AUC for class malignant is 1.00, where chance gives 0.5.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.dominant" time="0">
      <system-out>Passed. No one feature explains nearly everything: worst concave points holds 16% of all mean absolute SHAP. Alone, worst perimeter predicts best, with a Gini of 0.99.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="protected.used" time="0">
      <skipped message="Not applicable. The config names no segments or protected columns.">Not applicable. The config names no segments or protected columns.</skipped>
    </testcase>
    <testcase classname="cancer.finding" name="protected.proxy" time="0">
      <skipped message="Not applicable. The config names no segments or protected columns.">Not applicable. The config names no segments or protected columns.</skipped>
    </testcase>
    <testcase classname="cancer.finding" name="segments.gap" time="0">
      <skipped message="Not applicable. The config names no segments or protected columns.">Not applicable. The config names no segments or protected columns.</skipped>
    </testcase>
    <testcase classname="cancer.finding" name="data.special_codes" time="0">
      <system-out>Passed. No repeated value was found to stand apart from the rest of its feature, as a code would.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="data.missingness" time="0">
      <system-out>Passed. No feature that the model reads has blanks.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="data.outliers" time="0">
      <system-out>Passed. No value was found to be orders of magnitude beyond what the rest of its feature leads up to.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="performance.overfit" time="0">
      <system-out>Passed. The model doesn't do much worse on the audited rows: AUC is 1.000 on the training rows and 0.996 (0.985 to 0.999) on the audited rows.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="performance.calibration" time="0">
      <system-out>Passed. The gaps are within sampling noise: across 8 bands of scores, predictions are typically off by 4.5 percentage points.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="performance.weak_spot" time="0">
      <skipped message="Not applicable. A search for weak spots needs 400 labelled rows, as half are held back to confirm it.">Not applicable. A search for weak spots needs 400 labelled rows, as half are held back to confirm it.</skipped>
    </testcase>
    <testcase classname="cancer.finding" name="challenger.better" time="0">
      <system-out>Passed. Of the 2 compared, none shows a material lead in ranking. The linear benchmark is the best of them: its AUC is 0.9979 against the model's 0.9963, a difference of +0.0017 (95% interval −0.0010 to +0.0044).</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="data.drift" time="0">
      <system-out>Inconclusive. Drift can't be ruled out: for area error, there are too few rows.
- area error: Drift can't be judged for area error: there are too few rows.
Next step: Rule out a change of coding or units. Check performance on recent rows, and retrain if it fell.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.overfit" time="0">
      <system-out>Passed. No feature that leads on the training rows is clearly unimportant on the audited rows.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.impurity_bias" time="0">
      <system-out>Passed. Impurity importance doesn't clearly overstate any feature with many distinct values. Strongly correlated features aren't judged.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="importance.correlated" time="0">
      <system-out>Warning: low. The features worst compactness and worst concavity are strongly correlated (0.92), as are 16 other pairs with an important feature, so their separate importances can mislead. In the config, the pattern '^(worst compactness|worst concavity)$' would measure them together; each feature must still match exactly one pattern.
- worst compactness and worst concavity: The rank correlation of worst compactness and worst concavity is 0.92.
- mean compactness and mean concavity: The rank correlation of mean compactness and mean concavity is 0.88.
- worst compactness and worst concave points: The rank correlation of worst compactness and worst concave points is 0.87.
- mean concavity and worst compactness: The rank correlation of mean concavity and worst compactness is 0.86.
- mean compactness and mean concave points: The rank correlation of mean compactness and mean concave points is 0.85.
- worst concave points and worst perimeter: The rank correlation of worst perimeter and worst concave points is 0.84.
- mean concave points and worst perimeter: The rank correlation of mean concave points and worst perimeter is 0.83.
- mean concave points and mean perimeter: The rank correlation of mean perimeter and mean concave points is 0.83.
- worst concave points and worst radius: The rank correlation of worst radius and worst concave points is 0.83.
- worst area and worst concave points: The rank correlation of worst area and worst concave points is 0.82.
- mean concave points and worst radius: The rank correlation of mean concave points and worst radius is 0.82.
- mean perimeter and worst concave points: The rank correlation of mean perimeter and worst concave points is 0.82.
- mean concave points and mean radius: The rank correlation of mean radius and mean concave points is 0.82.
- mean concave points and worst area: The rank correlation of mean concave points and worst area is 0.81.
- mean compactness and worst concavity: The rank correlation of mean compactness and worst concavity is 0.81.
- mean area and mean concave points: The rank correlation of mean area and mean concave points is 0.81.
- mean compactness and worst concave points: The rank correlation of mean compactness and worst concave points is 0.81.
Next step: Group the features in a pattern, and read the group's importance.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="patterns.unused" time="0">
      <system-out>Passed. Every pattern matches at least one feature.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="explanations.disagree" time="0">
      <system-out>Passed. Lorax and SHAP broadly agree on the main features of 4 examples.</system-out>
    </testcase>
    <testcase classname="cancer.finding" name="examples.outside_data" time="0">
      <system-out>Passed. No example shows a value far outside the training rows' range, or a level that they lack.</system-out>
    </testcase>
  </testsuite>
</testsuites>
