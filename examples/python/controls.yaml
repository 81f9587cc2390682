controls:
  - id: card-block
    action:
      name: block_card
      arguments: { card_id: '{entity}' }
    verification:
      after:
        - { capability: card_status, expect: { status: blocked }, within: 200ms }
    claims_from: { calls: true }
