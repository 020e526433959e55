title: EU AI Act (Regulation 2024/1689)
as_of: January 2027
clauses:
  - {clause: Annex IV 1(a), asks: "The purpose, provider and version.", needs: [purpose, owner, version]}
  - clause: Annex IV 1(c)
    asks: Software versions.
    needs: [provenance]
    lacks: the versions used in production
    note: The report gives only the audit's own.
  - {clause: Annex IV 2(b), asks: The system's logic and design choices., note: These are for the provider to describe.}
  - {clause: Annex IV 2(b), asks: The relevance of its parameters., needs: [importance, dependence]}
  - clause: Annex IV 2(d)
    asks: Where the data came from.
    note: The audit identifies the files, not how they were collected.
  - {clause: Annex IV 2(e), asks: Aids to interpreting the output., needs: [examples]}
  - {clause: Annex IV 2(g), asks: The test data and metrics., needs: [data_profile, performance]}
  - {clause: Annex IV 2(g), asks: Discriminatory impacts., needs: [protected_outcomes]}
  - clause: Annex IV 2(g)
    asks: Test reports are dated and signed.
    note: The report is dated. It is signed after it is made, so it can't show that.
  - {clause: Annex IV 3, asks: Accuracy for specific groups., needs: [group_performance]}
  - {clause: Annex IV 4, asks: Why the metrics are appropriate., note: This is for the provider to argue.}
  - clause: Annex IV 6
    asks: Changes over the lifecycle.
    needs: [comparison]
    note: A comparison covers only the changes since its baseline.
  - clause: Art. 9(8)
    asks: Testing is against thresholds defined beforehand.
    needs: [gates]
    note: The audit can't show when the thresholds were set.
  - {clause: Art. 13(3)(b), asks: The capability to explain the output., needs: [examples, reconciliation]}
  - clause: Art. 86(1)
    asks: An explanation of an individual decision.
    needs: [examples]
    note: The report explains only its examples.
