title: UK PRA model risk management principles (SS1/23)
as_of: January 2027
clauses:
  - {clause: "1.2", asks: The purpose and limitations are recorded., needs: [purpose, limitations]}
  - clause: "3.2"
    asks: The data is representative.
    needs: [data_profile, drift]
    lacks: a comparison with the population that the model is used on
    note: The audit can compare only the training rows with the audited rows.
  - {clause: "3.3", asks: The model is tested in development., needs: [performance]}
  - clause: "3.3"
    asks: Testing includes sensitivity analysis.
    needs: [dependence, sensitivity, scenarios]
    note: The audit changes inputs, in any scenarios that the owner chose. It tests no other assumption.
  - {clause: "3.3", asks: Its output is compared with that of challenger models., needs: [challengers]}
  - clause: "3.5"
    asks: An independent party can replicate the results.
    needs: [provenance, input_hashes]
    lacks: a record of how the model was built
    note: The report supports replicating only the audit.
  - {clause: "4.3", asks: The implementation is verified., needs: [score_match, reconciliation]}
  - {clause: "4.4", asks: Performance is monitored against thresholds., needs: [performance, performance_gates]}
  - clause: "5.3"
    asks: Exceptions are recorded and approved.
    needs: [findings]
    lacks: the approvals
    note: A waiver records only its reason, owner and expiry.
