title: UK PRA model risk management principles (SS1/23)
as_of: January 2027
clauses:
  - {clause: "1.2", asks: The purpose and limitations are recorded., needs: [purpose, limitations]}
  - {clause: "3.2", asks: The data is representative., needs: [data_profile, drift]}
  - {clause: "3.3", asks: "Development testing, with sensitivity analysis.", needs: [performance, dependence]}
  - {clause: "3.5", asks: An independent party can replicate the results., needs: [provenance, input_hashes]}
  - {clause: "4.3", asks: The implementation is verified., needs: [score_match, reconciliation]}
  - {clause: "4.4", asks: Performance is monitored against thresholds., needs: [performance, gates]}
  - clause: "5.3"
    asks: Exceptions are recorded and approved.
    needs: [findings]
    note: A waiver records its reason, owner and expiry, not the approval behind it.
