controls:
  - id: card-block
    selection: selected_card
    action:
      name: block_card
      arguments: { card_id: '{entity}' }
      result: { expect: { blocked: true } }
    verification:
      after:
        - capability: card_status
          expect: { status: blocked }
          pending: { status: processing }
          recheck: [1h]
    claims_from: { says: ['(?i)card[^.]* has been blocked'], entities: 'card_\d+' }
