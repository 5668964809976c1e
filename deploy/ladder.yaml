# Two instances of a ladder on one PostgreSQL, and a nightly dump of that. Push the image of
# deploy/ladder.Dockerfile and name it below. docs/ladder-hosting.md makes the Secret and the
# ConfigMap, both called tandem-ladder. Route an Ingress with TLS to the Service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tandem-ladder
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: tandem-ladder}
  template:
    metadata:
      labels: {app: tandem-ladder}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      # Longer than preStop and --drain together.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # The Service's name would otherwise put variables in the command's prefix.
      enableServiceLinks: false
      securityContext: {fsGroup: 65532}
      containers:
        - name: ladder
          image: tandem-ladder:latest
          imagePullPolicy: IfNotPresent
          env:
            - {name: TANDEM_LADDER_MODES, value: /config/modes.toml}
            - {name: TANDEM_LADDER_METRICS_LISTEN, value: ":9090"}
            - {name: TANDEM_LADDER_LOG_JSON, value: "true"}
            # Narrow this to the network of the ingress controller.
            - {name: TANDEM_LADDER_TRUSTED_PROXY, value: "10.0.0.0/8"}
            # Named here so that without it no pod starts, in place of each having an SQLite file.
            - name: TANDEM_LADDER_DATABASE
              valueFrom: {secretKeyRef: {name: tandem-ladder, key: TANDEM_LADDER_DATABASE}}
          envFrom:
            - secretRef: {name: tandem-ladder}
          ports:
            - {name: http, containerPort: 8090}
            - {name: metrics, containerPort: 9090}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: allocator, mountPath: /allocator, readOnly: true}
            - {name: data, mountPath: /data}
          # A pod gets new connections until the proxies have heard that it is going. This needs Kubernetes 1.30.
          lifecycle:
            preStop:
              sleep: {seconds: 10}
          # It migrates the database and compiles each wasm file before it answers.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 3Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: config, configMap: {name: tandem-ladder}}
        - {name: allocator, secret: {secretName: tandem-allocator, optional: true}} # see deploy/agones.yaml
        - {name: data, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: tandem-ladder
spec:
  selector: {app: tandem-ladder}
  ports:
    - {name: http, port: 8090, targetPort: http}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tandem-ladder-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
# It keeps one dump for each day of the week. Copy them off the cluster too.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tandem-ladder-backup
spec:
  schedule: "17 4 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          automountServiceAccountToken: false
          securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999}
          containers:
            - name: dump
              image: postgres:15 # the server's version
              command:
                - sh
                - -c
                - umask 077 && pg_dump --format=custom --file /backups/draft "$DATABASE" && mv /backups/draft /backups/ladder-`date +%a`.dump
              env:
                - name: DATABASE
                  valueFrom: {secretKeyRef: {name: tandem-ladder, key: TANDEM_LADDER_DATABASE}}
              volumeMounts:
                - {name: backups, mountPath: /backups}
          volumes:
            - {name: backups, persistentVolumeClaim: {claimName: tandem-ladder-backups}}
