controls:
  - id: email-sent
    action: { name: send_email }
    acknowledgement: { provider: mailer } # binds by the result's provider_id; or id: '{result.email_id}'
