title: US Regulation B, notice of adverse action (12 CFR 1002.9)
as_of: January 2027
clauses:
  - clause: (b)(2), comments 1 and 2
    asks: Specific principal reasons, from factors actually scored. More than four is unlikely to help.
    needs: [reasons]
  - clause: (b)(2), comment 4
    asks: No principal reason is left out.
    needs: [reasons, reconciliation]
    note: The reasons are the factors that count most, up to reasons.top. A protected one is flagged, never dropped.
  - clause: (b)(2), comment 5
    asks: >-
      No method is mandated. Two examples take the factors furthest below the average of all applicants,
      or of those at or just above the passing score.
    needs: [reasons]
    note: Interventional SHAP against these populations is an analogue. The commentary doesn't name SHAP.
