controls:
  - id: refund
    action:
      name: refund_order
      arguments: { order_id: '{entity}' }
      result: { expect: { refunded: true } }
