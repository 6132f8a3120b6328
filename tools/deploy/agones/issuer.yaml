# Stands in for a matchmaker: the one pod that holds the issuer's secret key. Run sheaf-token in it with kubectl exec.
apiVersion: v1
kind: Pod
metadata:
  name: sheaf-issuer
spec:
  securityContext:
    runAsUser: 65534
    runAsGroup: 65534
    runAsNonRoot: true
    # A secret's files belong to root. This gives them to the group, which the mode below lets read.
    fsGroup: 65534
  containers:
    - name: issuer
      image: sheaf-server:0.1.0
      command: [sleep, infinity]
      volumeMounts:
        - name: key
          mountPath: /etc/sheaf
          readOnly: true
  volumes:
    - name: key
      secret:
        secretName: sheaf-issuer
        # Sheaf refuses the default, 0644, since others could read the key.
        defaultMode: 0440
