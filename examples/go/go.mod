module readback.example/refund

go 1.22
