- name: A small order of low risk is refunded at once
  input: { orderId: A-1001 }
  mocks:
    load_order: &kettle { returns: { result: { id: A-1001, item: Steel kettle, total: 45 } } }
    rate_risk: { returns: { output: low } }
    pay: { returns: { result: { id: R-1 } } }
  expect:
    output: { outcome: refunded, refundId: R-1 }
    path: [start, load_order, rate_risk, route, pay, refunded]

- name: A large order is refunded once it is approved
  input: { orderId: A-1002 }
  mocks:
    load_order: { returns: { result: { id: A-1002, item: Espresso machine, total: 900 } } }
    rate_risk: { returns: { output: low } }
    review: { decides: { approved: true } }
    pay: { returns: { result: { id: R-2 } } }
  expect:
    output: { outcome: refunded }
    visits: { review: 1, pay: 1 }

- name: A rejected refund pays nothing
  input: { orderId: A-1001 }
  mocks:
    load_order: *kettle
    rate_risk: { returns: { output: high } }
    review: { decides: { approved: false, comment: Third claim this month } }
  expect:
    output: { outcome: declined, reason: Third claim this month }
    visits: { pay: 0 }

- name: A model that rambles is asked again
  input: { orderId: A-1001 }
  mocks:
    load_order: *kettle
    rate_risk:
      - returns: { output: It depends }
      - returns: { output: low }
    pay: { returns: { result: { id: R-3 } } }
  expect:
    output: { outcome: refunded }

- name: An unknown order fails the run
  input: { orderId: A-0000 }
  mocks:
    load_order: { fails: { status: 404 } }
  expect:
    error: { code: HTTP_ERROR, nodeId: load_order }
