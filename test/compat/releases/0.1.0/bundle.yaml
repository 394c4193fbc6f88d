bundleVersion: 1
workflow:
  id: orders
  name: Flow
  nodes:
    - next: ask
      id: start
      type: start
    - next: greet
      id: ask
      type: llm
      model: default
      promptTemplate: Fine
      outputMapping:
        log: $.text
    - next: done
      id: greet
      type: subgraph
      workflow: greeting
      inputMapping:
        name: bundle
      outputMapping:
        log: $.output.text
    - id: done
      type: end
      output:
        log: $.log
  stateSchema:
    log:
      type: array
      reducer: append
    letter:
      type: string
    card:
      type: string
      sensitive: true
    scan:
      type: file
cases:
  - name: Greets
    mocks:
      ask:
        returns:
          text: Mocked
    expect:
      output:
        log:
          - Mocked
          - Hello, bundle
children:
  - key: greeting
    live: 1.0.0
    versions:
      - version: 1.0.0
        ir:
          id: greeting
          name: Flow
          nodes:
            - next: done
              id: start
              type: start
            - id: done
              type: end
              output:
                text: Hello, {{name}}
          stateSchema:
            name:
              type: string
              required: true
    cases: []
capabilities:
  - kind: model
    name: default
    registration:
      provider: OPENAI_COMPATIBLE
      model: echo
      inputUsdPerMillion: 1
      outputUsdPerMillion: 2
    leftOut:
      - baseUrl
      - apiKey
