# A reviewer's notes for the credit demo. They are an example: nobody has reviewed or approved this model.
opinion:
  outcome: "Example: approved with conditions"
  by: Example notes, written for this demonstration
  text: >-
    The model ranks and is calibrated well enough for decisions on limits, and it meets all three gates.
    It may stay in use on **one condition**: the challenger, which takes no protected input, replaces it (F1).

sections:
  challengers: >-
    *Example note.* Taking out sex, marital status and age costs under 0.005 of AUC, which is within sampling noise.
    At the same approval rate, men come closer to women, but those under 25 fall further behind.
  stress: >-
    *Example note.* The scenario raises the last bill and halves the last two payments, but leaves the repayment
    status, which matters most, as it is. A real downturn would move that too, so these figures are likely to understate one.

findings:
  - id: F1
    severity: high
    title: Replace the model with its challenger (an example)
    text: >-
      The model takes sex, marital status and age, and the challenger does about as well without them.
    owner: Retail credit risk
    due: 2027-06-30
    response: Agreed. The challenger will be audited in its own right.
    check: protected.used
  - id: F2
    severity: medium
    title: There is no test on a later period (an example)
    text: >-
      The audited accounts were drawn at random from the same file as the training accounts, so the absence of
      drift says nothing of later months.
    owner: Retail credit risk
    due: 2027-09-30
    section: drift
