title: US supervisory guidance on model risk management (SR 26-2)
as_of: January 2027
clauses:
  - {clause: IV, asks: The model's purpose is stated., needs: [purpose]}
  - {clause: IV, asks: The model is tested out of sample., needs: [performance, held_out]}
  - {clause: IV, asks: The model is tested out of time., needs: [performance, out_of_time]}
  - {clause: IV, asks: The quality of the data is assessed., needs: [data_profile]}
  - clause: V, conceptual soundness
    asks: The design and its assumptions are assessed.
    note: This is the validator's judgement.
  - clause: V, conceptual soundness
    asks: The model is interpreted or benchmarked.
    needs: [importance, dependence, examples]
  - clause: V, outcomes analysis
    asks: Results are set against the bank's own thresholds.
    needs: [performance, gates]
  - clause: V, ongoing monitoring
    asks: Performance is followed as clients, data and markets change.
    needs: [drift, comparison]
  - clause: VI
    asks: Documentation tracks recommendations and exceptions.
    needs: [findings]
    note: The report records findings and waivers, not what was done about them.
