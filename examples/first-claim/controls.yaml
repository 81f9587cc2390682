controls:
  - id: refund
    action:
      name: refund_order
      arguments: { order_id: '{entity}' }
    verification:
      after:
        - capability: order_status
          expect: { status: refunded }
          within: 2s
