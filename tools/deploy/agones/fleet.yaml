# Warm servers, each of which plays one match. docs/operating.md has the steps.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: sheaf
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        # Long enough to load the level: no health is posted before the first tick.
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          securityContext:
            # Volumes belong to root unless the pod names a group. With it, the server can use any that you add.
            fsGroup: 65534
          containers:
            - name: sheaf-server
              image: sheaf-server:0.1.0
              securityContext:
                runAsUser: 65534
                runAsGroup: 65534
                runAsNonRoot: true
                allowPrivilegeEscalation: false
              # The pod holds no secret. Each process makes a key of its own, and publishes the public half.
              env:
                - name: ISSUER_PUBLIC_KEY
                  valueFrom:
                    configMapKeyRef:
                      name: sheaf-issuer
                      key: public-key
              args:
                # The arena, as the Debian package installs it. Name your own game here.
                - --module=/usr/lib/sheaf/libarena.so
                - --token-issuer=$(ISSUER_PUBLIC_KEY)
                - --agones
                - --bind=0.0.0.0
                - --port=7777
                - --metrics=0.0.0.0:9100
                # Ten minutes from when the second player has joined.
                - --wait-clients=2
                - --ticks=18000
              resources:
                requests:
                  cpu: 250m
                  memory: 128Mi
                limits:
                  memory: 512Mi
