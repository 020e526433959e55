title: US supervisory guidance on model risk management (SR 26-2)
as_of: January 2027
clauses:
  - {clause: IV, asks: The model's purpose is stated., needs: [purpose]}
  - {clause: IV, asks: The model is tested out of sample., needs: [performance, held_out]}
  - {clause: IV, asks: The model is tested out of time., needs: [performance, out_of_time]}
  - clause: IV
    asks: The quality of the data is assessed.
    needs: [data_profile, data_quality]
    lacks: an assessment of whether the values are right
    note: The audit doesn't trace the values to their source.
  - clause: V, conceptual soundness
    asks: The design and its assumptions are assessed.
    note: This is the validator's judgement.
  - clause: V, conceptual soundness
    asks: The model is interpreted.
    needs: [importance, dependence, examples]
  - clause: V, conceptual soundness
    asks: The model is benchmarked.
    needs: [challengers]
    note: The automatic benchmarks are untuned, and use only the model's own features.
  - clause: V, outcomes analysis
    asks: Results are set against the bank's own thresholds.
    needs: [performance, performance_gates]
  - clause: V, outcomes analysis
    asks: Predictions are back-tested against outcomes over time.
    needs: [period_performance]
  - clause: V, ongoing monitoring
    asks: Performance is followed as clients, data and markets change.
    needs: [drift, performance_change]
    note: A comparison of two runs can't show that the model is followed regularly.
  - clause: VI
    asks: Documentation tracks recommendations and exceptions.
    needs: [findings]
    lacks: a record of recommendations over time
    note: The report has only this run's findings and waivers, and any reviewer's notes.
