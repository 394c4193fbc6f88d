id: every_node
name: Every node type
irVersion: 1
description: Visits one node of each type.
limits: { maxSteps: 200 }
stateSchema:
  name: { type: string, required: true }
  prices: { type: array, items: { type: number }, default: [1, 2] }
  log: { type: array, reducer: append }
nodes:
  - { id: start, type: start, next: note }
  - { id: note, type: assign, set: { log: 'Hello, {{ name | upcase }}' }, next: choose }
  - { id: choose, type: condition, branches: [{ when: '$.prices[0] < 5', next: research }], defaultNext: closed }
  - { id: closed, type: end, failWith: 'Too dear for {{name}}' }
  - id: research
    type: agent
    agent: greeter
    mode: async
    inputMapping: { name: agent }
    outputMapping: { log: $.output.text }
    next: review
  - id: review
    type: human
    title: 'Go on with {{name}}?'
    form: { amount: { type: number, default: 30 } }
    assignees: { roles: [admin] }
    outputMapping: { log: $.comment }
    next: researched
    rejectNext: closed
  - { id: researched, type: wait, forAgent: research, next: pay }
  - id: pay
    type: tool
    toolName: pay
    inputMapping: { what: $.name }
    outputMapping: { log: $.result.got.what }
    retry: { maxAttempts: 2, backoffMs: 10 }
    timeoutMs: 60000
    errorNext: closed
    next: ask
  - { id: ask, type: llm, model: default, promptTemplate: A reply, outputMapping: { log: $.text }, next: sort }
  - id: sort
    type: intent
    model: default
    input: $.name
    intents: [{ name: refund, description: Wants money back, next: find }]
    defaultNext: closed
  - id: find
    type: rag
    knowledgeBase: handbook
    query: When do refunds come?
    topK: 1
    outputMapping: { log: $.text }
    next: request
  - {
      id: request,
      type: http,
      connection: shop,
      path: '/orders/{{name}}',
      outputMapping: { log: $.status },
      next: query,
    }
  - id: query
    type: sql
    connection: books
    query: SELECT total FROM orders WHERE name = :name
    inputMapping: { name: $.name }
    outputMapping: { log: '$.rows[0].total' }
    next: tell
  - { id: tell, type: notify, connection: alerts, to: desk, subject: Paid, message: '{{name}} is paid', next: tidy }
  - id: tidy
    type: code
    inputMapping: { name: $.name }
    source: return input.name.length
    outputMapping: { log: $.result }
    next: each
  - id: each
    type: loop
    over: $.prices
    concurrency: 2
    body:
      nodes:
        - { id: pass, type: start, next: doubled }
        - { id: doubled, type: end, output: { price: { $expr: $.item * 2 } } }
    outputMapping: { log: '$.results[*].price' }
    next: greet
  - id: greet
    type: subgraph
    workflow: greeting
    inputMapping: { name: child }
    outputMapping: { log: $.output.text }
    next: say
  - { id: say, type: reply, message: Nearly done, next: legacy }
  - { id: legacy, type: unsupported, reason: It was written in Python., outputMapping: { log: $.result } }
  - { id: done, type: end, output: { log: $.log } }
edges:
  - { from: legacy, to: done }
layout: {}
